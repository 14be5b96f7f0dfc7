import annotation.models.fields
import annotation.models.shared_task
import django.db.models.deletion
import time
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('annotation', '0004_shared_tasks'),
    ]

    operations = [
        migrations.AddField(
            model_name='member',
            name='answered_that_day',
            field=models.IntegerField(default=0),
        ),
        migrations.AddField(
            model_name='member',
            name='consented',
            field=models.CharField(default='', max_length=12),
        ),
        migrations.AddField(
            model_name='member',
            name='day',
            field=models.IntegerField(default=0),
        ),
        migrations.AddField(
            model_name='member',
            name='failed_tests',
            field=models.IntegerField(default=0),
        ),
        migrations.AddField(
            model_name='member',
            name='hits',
            field=models.IntegerField(default=0),
        ),
        migrations.AddField(
            model_name='member',
            name='qualified',
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name='member',
            name='questionnaire',
            field=annotation.models.fields.JSONText(null=True),
        ),
        migrations.AddField(
            model_name='member',
            name='route',
            field=models.CharField(choices=[('', 'Invited'), ('crowd', 'Crowd'), ('volunteer', 'Volunteer')], default='', max_length=10),
        ),
        migrations.AddField(
            model_name='member',
            name='standing',
            field=models.CharField(choices=[('active', 'Taking part'), ('completed', 'Completed'), ('no_consent', 'Did not consent'), ('screened_out', 'Did not pass the test'), ('failed_checks', 'Paused for review'), ('withdrawn', 'Withdrew')], default='active', max_length=15),
        ),
        migrations.AddField(
            model_name='member',
            name='streak',
            field=models.IntegerField(default=0),
        ),
        migrations.AddField(
            model_name='member',
            name='warned',
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name='study',
            name='known_counts',
            field=annotation.models.fields.JSONText(default=dict),
        ),
        migrations.AddField(
            model_name='study',
            name='state',
            field=models.CharField(choices=[('open', 'Open'), ('paused', 'Paused'), ('closed', 'Closed'), ('archived', 'Archived')], default='open', max_length=10),
        ),
        migrations.AddField(
            model_name='user',
            name='outside_id',
            field=models.CharField(max_length=64, null=True, unique=True),
        ),
        migrations.AlterField(
            model_name='member',
            name='role',
            field=models.CharField(choices=[('annotator', 'Annotator'), ('reviewer', 'Reviewer'), ('lead', 'Lead'), ('owner', 'Owner')], default='annotator', max_length=10),
        ),
        migrations.CreateModel(
            name='Consent',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('version', models.CharField(max_length=12)),
                ('text', annotation.models.fields.JSONText()),
                ('given_at', models.FloatField(default=time.time)),
                ('member', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to='annotation.member')),
            ],
            options={
                'db_table': 'consent',
            },
        ),
        migrations.CreateModel(
            name='Entrance',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('route', models.CharField(choices=[('', 'Invited'), ('crowd', 'Crowd'), ('volunteer', 'Volunteer')], max_length=10)),
                ('secret', models.CharField(default=annotation.models.shared_task.join_secret, max_length=32, unique=True)),
                ('is_open', models.BooleanField(default=False)),
                ('settings', annotation.models.fields.JSONText(default=dict)),
                ('withdrawn', annotation.models.fields.JSONText(default=list)),
                ('study', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, to='annotation.study')),
            ],
            options={
                'db_table': 'entrance',
            },
        ),
        migrations.CreateModel(
            name='Arrival',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('at', models.FloatField(default=time.time)),
                ('participant', models.CharField(max_length=100, null=True)),
                ('session', models.CharField(default='', max_length=64)),
                ('member', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, to='annotation.member')),
                ('entrance', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, to='annotation.entrance')),
            ],
            options={
                'db_table': 'arrival',
            },
        ),
        migrations.CreateModel(
            name='Event',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('slug', models.CharField(max_length=60)),
                ('at', models.FloatField(default=time.time)),
                ('by', models.CharField(max_length=200, null=True)),
                ('action', models.CharField(choices=[('exported', 'Exported'), ('excluded', 'Excluded'), ('included', 'Included again'), ('gave_role', 'Gave a role'), ('new_link', 'Made a link to someone’s place'), ('removed', 'Removed'), ('deleted', 'Deleted'), ('resumed', 'Let carry on'), ('withdrew', 'Withdrew'), ('set_state', 'Changed the study’s state')], max_length=20)),
                ('subject', annotation.models.fields.JSONText()),
                ('study', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, to='annotation.study')),
            ],
            options={
                'db_table': 'event',
            },
        ),
        migrations.CreateModel(
            name='KnownItem',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('purpose', models.CharField(choices=[('practice', 'Practice'), ('test', 'Qualification test'), ('check', 'Checks')], max_length=10)),
                ('key', models.CharField(max_length=200)),
                ('fields', annotation.models.fields.JSONText()),
                ('outputs', annotation.models.fields.JSONText(null=True)),
                ('known', annotation.models.fields.JSONText()),
                ('explanation', annotation.models.fields.JSONText(default=str)),
                ('retired', models.BooleanField(default=False)),
                ('study', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to='annotation.study')),
            ],
            options={
                'db_table': 'known_item',
            },
        ),
        migrations.CreateModel(
            name='Trial',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('purpose', models.CharField(max_length=10)),
                ('attempt', models.IntegerField(default=0)),
                ('status', models.CharField(max_length=10)),
                ('order', annotation.models.fields.JSONText(null=True)),
                ('answers', annotation.models.fields.JSONText(null=True)),
                ('revision', models.BigIntegerField(default=0)),
                ('seconds', models.FloatField(null=True)),
                ('passed', models.BooleanField(null=True)),
                ('forgiven', models.BooleanField(default=False)),
                ('comment', annotation.models.fields.JSONText(default=str)),
                ('item', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to='annotation.knownitem')),
                ('member', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, to='annotation.member')),
            ],
            options={
                'db_table': 'trial',
            },
        ),
        migrations.AddConstraint(
            model_name='entrance',
            constraint=models.UniqueConstraint(fields=('study', 'route'), name='entrance_one_per_route'),
        ),
        migrations.AddConstraint(
            model_name='arrival',
            constraint=models.UniqueConstraint(fields=('entrance', 'participant'), name='arrival_once'),
        ),
        migrations.AddConstraint(
            model_name='trial',
            constraint=models.UniqueConstraint(fields=('member', 'item', 'attempt'), name='trial_once_per_attempt'),
        ),
    ]
